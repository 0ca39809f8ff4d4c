openapi: 3.0.3
info: {title: Bakery, version: 1.0.0}
servers:
  - url: https://market.example/rpc
paths:
  /menu:
    get:
      operationId: listBakes
      summary: List today's bread and pastries, with their allergens.
      responses:
        "200": {description: The menu.}
  /cakes:
    post:
      operationId: orderCake
      summary: Order a birthday or wedding cake with a written message.
      parameters:
        - {name: servings, in: query, required: true, schema: {type: integer}}
      responses:
        "201": {description: The order.}
