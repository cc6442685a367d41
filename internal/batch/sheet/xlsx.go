package sheet

import "context"

func readWorkbook(context.Context, source, func(grid) error) error {
	return faultf("the file is a workbook: save it as CSV")
}
