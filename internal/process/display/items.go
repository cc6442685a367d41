package display

import (
	"strconv"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// Count reads "1 row" or "1,200 rows".
func Count(n int32, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return grouped(n) + " " + noun
}

func grouped(n int32) string { return Number(&pb.Money{Value: strconv.Itoa(int(n))}) }
