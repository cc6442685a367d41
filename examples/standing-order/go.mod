module example.com/standing-order

go 1.26.8

require github.com/sluice-gateway/sluice v0.0.0

replace github.com/sluice-gateway/sluice => ../..
