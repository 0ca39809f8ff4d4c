FROM docker.io/library/golang:1.26.8 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /out/registry ./cmd/registry \
 && mkdir -p /out/root/data /out/root/tmp

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/registry /usr/local/bin/registry
# /data holds the catalog, and /tmp the demo's.
COPY --from=build --chown=65532:65532 /out/root/ /
USER 65532:65532
ENV PATH=/usr/local/bin REGISTRY_DATA=/data REGISTRY_LISTEN=0.0.0.0:8080
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=30s --timeout=5s --start-period=1m CMD ["registry", "health"]
ENTRYPOINT ["registry"]
CMD ["serve"]
