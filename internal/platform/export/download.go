package export

import (
	"net/http"
	"path"
)

var contentTypes = map[string]string{".csv": "text/csv; charset=utf-8", ".xml": "application/xml"}

// Download is a response that becomes a file with its first byte. Until then it can still be an error.
type Download struct {
	w     http.ResponseWriter
	name  string
	begun bool
}

// NewDownload takes a file name that needs no escaping.
func NewDownload(w http.ResponseWriter, name string) *Download { return &Download{w: w, name: name} }

func (d *Download) Write(p []byte) (int, error) {
	if !d.begun {
		d.begun = true
		d.w.Header().Set("Content-Type", contentTypes[path.Ext(d.name)])
		d.w.Header().Set("Content-Disposition", `attachment; filename="`+d.name+`"`)
		d.w.Header().Set("Cache-Control", "no-store")
	}
	return d.w.Write(p)
}

// End returns an error that can still be answered. After a later one it breaks the connection, so that
// half a file is not taken for a whole one.
func (d *Download) End(err error) error {
	if err != nil && d.begun {
		panic(http.ErrAbortHandler)
	}
	return err
}
