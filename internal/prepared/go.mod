module github.com/sluice-gateway/sluice/internal/prepared

go 1.26.8
