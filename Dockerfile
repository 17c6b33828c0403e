FROM --platform=$BUILDPLATFORM golang:1.27-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION=unknown
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /twinfeed ./cmd/twinfeed

FROM alpine:3.22
COPY --from=build /twinfeed /usr/local/bin/twinfeed
USER 65532:65532
# The ops port has no authentication, so it stays on loopback unless a deployment moves it.
ENV TWINFEED_LISTEN=:8080
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=3s --start-period=60s CMD ["wget", "-q", "-O", "/dev/null", "http://127.0.0.1:9464/readyz"]
ENTRYPOINT ["twinfeed"]
CMD ["serve"]
