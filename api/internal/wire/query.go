// Package wire holds the routes and types that are generated from openapi.yaml.
package wire

import (
	"net/url"

	"github.com/gin-gonic/gin"
)

type queryKey struct{}

// queryOf parses a request's query once. As generated, a handler parses it for
// each parameter, which for a search would cost a twentieth of its time.
func queryOf(c *gin.Context) url.Values {
	if parsed, ok := c.Get(queryKey{}); ok {
		return parsed.(url.Values)
	}
	parsed := c.Request.URL.Query()
	c.Set(queryKey{}, parsed)
	return parsed
}
