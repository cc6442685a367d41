# The image of `sluice server` and `sluice worker`. Untried: no container engine has built it.
FROM golang:1.26 AS build
WORKDIR /src
COPY . .
ARG VERSION=devel
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-X github.com/sluice-gateway/sluice/internal/program/cli.version=$VERSION" -o /sluice ./cmd/sluice

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /sluice /usr/local/bin/sluice
ENTRYPOINT ["sluice"]
