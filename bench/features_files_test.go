package bench

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"fmt"
	"path/filepath"
	"sync"
	"testing"

	"github.com/bufbuild/protocompile"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
)

// Each try has a file of its own, since Sluice knows one that it has had.

func payroll(s *site) []byte { return testbed.Payroll(uint64(s.tries), s.n) }

func workbook(s *site) []byte {
	rows, err := csv.NewReader(bytes.NewReader(payroll(s))).ReadAll()
	require.NoError(s.T, err)
	book := excelize.NewFile()
	for i, row := range rows {
		require.NoError(s.T, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
	}
	file, err := book.WriteToBuffer()
	require.NoError(s.T, err)
	return file.Bytes()
}

// bai2 has debits that the ledger does not know, so each line is a break.
func bai2(s *site) []byte {
	file := fmt.Appendf(nil, "01,BANK,SLUICE,260105,0300,%d,,,2/\n02,SLUICE,BANK,1,260104,,USD,/\n03,123456789,,/\n", s.tries)
	for i := range s.n {
		file = fmt.Appendf(file, "16,455,100,Z,B%d-%d,PAY-%[1]d-%[2]d,SUPPLIER/\n", s.tries, i)
	}
	return fmt.Appendf(file, "49,%d,%d/\n98,%[1]d,1,%[3]d/\n99,%[1]d,1,%[4]d/\n", 100*s.n, s.n+2, s.n+4, s.n+6)
}

func zippedBAI2(s *site) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	part, err := archive.Create("statement.bai")
	require.NoError(s.T, err)
	_, err = part.Write(bai2(s))
	require.NoError(s.T, err)
	require.NoError(s.T, archive.Close())
	return file.Bytes()
}

var knowOutsideKind sync.Once

// buildOutsideKind returns a program that has the standing order, and teaches this one its message.
func buildOutsideKind(b *testing.B) string {
	b.Helper()
	knowOutsideKind.Do(func() {
		root := testenv.Root(b)
		paths := []string{filepath.Join(root, "proto"), filepath.Join(root, "examples", "standing-order", "proto")}
		compiler := protocompile.Compiler{Resolver: protocompile.WithStandardImports(&protocompile.SourceResolver{ImportPaths: paths})}
		files, err := compiler.Compile(b.Context(), "example/v1/standing_order.proto")
		require.NoError(b, err)
		require.NoError(b, protoregistry.GlobalTypes.RegisterMessage(dynamicpb.NewMessageType(files[0].Messages().ByName("StandingOrder"))))
	})
	return testbed.BuildStandingOrder(b)
}
