package statement

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/bounded"
)

var (
	// besides matches what a bank or a desktop puts beside the statements.
	besides = regexp.MustCompile(`(?i)/$|(^|/)(__MACOSX/|\.[^/]*$|Thumbs\.db$|desktop\.ini$|readme[^/]*$)|` +
		`\.(pdf|png|jpe?g|gif|tiff?|docx?|rtf|html?|css|xslt?|xsd|sig|asc|p7s|md5|sha\d*)$`)
	// figures finds an amount, or the run of digits in a record of fixed width, and not a date.
	figures = regexp.MustCompile(`\d\.\d\d([^.\d]|$)|\d,\d\d|\d{30}`)
)

// member is a statement file in a zip.
type member struct {
	name string
	open Source
	// day is that of its first line, and made is when the bank made it.
	day, made time.Time
}

// readZip reads the statements in a zip, the oldest first.
func readZip(open Source, o Options, v Visitor) error {
	// A zip's directory is at its end, and a Source cannot seek.
	spool, err := bounded.ScratchFile()
	if err != nil {
		return err
	}
	defer spool.Close()
	var size int64
	if err := open.raw(func(content io.Reader) (err error) { size, err = io.Copy(spool, content); return err }); err != nil {
		return err
	}
	files, err := bounded.Zip(spool, size, cmp.Or(o.UnpackedBytes, bounded.StatementBytes))
	if err != nil {
		return damaged(err)
	}
	members, err := membersOf(files, o, v)
	for i := 0; err == nil && i < len(members); i++ {
		err = members[i].blame(Read(members[i].open, o, placed{v, members[i].name}))
	}
	return err
}

func membersOf(files []*zip.File, o Options, v Visitor) (members []member, err error) {
	if slices.ContainsFunc(files, func(f *zip.File) bool { return f.Name == "[Content_Types].xml" || f.Name == "mimetype" }) {
		return nil, Unreadable{Cause: "the file is an office document: save a workbook as CSV"}
	}
	for _, f := range files {
		name := strings.ReplaceAll(f.Name, `\`, "/")
		if besides.MatchString(name) {
			continue
		}
		m := member{name: strings.Trim(fmt.Sprintf("%.200q", name), `"`), open: unpacked(f, v)}
		switch isStatement, err := m.survey(f, o); {
		case err != nil:
			return nil, m.blame(err)
		case isStatement:
			members = append(members, m)
		}
	}
	if len(members) == 0 {
		return nil, Unreadable{Cause: "the zip holds no statement"}
	}
	slices.SortFunc(members, func(a, b member) int {
		// The shorter name goes first, so that page 2 comes before page 10.
		return cmp.Or(a.day.Compare(b.day), a.made.Compare(b.made), cmp.Compare(len(a.name), len(b.name)), cmp.Compare(a.name, b.name))
	})
	return members, nil
}

// survey reads as far as the member's first date.
func (m *member) survey(f *zip.File, o Options) (isStatement bool, err error) {
	const encrypted = 1
	if f.Flags&encrypted != 0 {
		return false, Unreadable{Cause: "it needs a password: unpack the zip first"}
	}
	file, err := openText(m.open, o)
	if err != nil {
		return false, err
	}
	switch file.format() {
	case formatZip:
		return false, Unreadable{Cause: "it is a zip or a workbook inside a zip: unpack it first"}
	case formatPDF, formatEmpty:
		return false, nil
	case formatCSV:
		// Any text falls to the CSV reader. One that it cannot read, and that has no amounts, is a note.
		err = file.read(o, m)
		if _, unreadable := errors.AsType[Unreadable](err); unreadable && !strings.HasSuffix(strings.ToLower(m.name), ".csv") && !figures.MatchString(file.Head) {
			return false, nil
		}
	default:
		err = file.read(o, m)
	}
	if errors.Is(err, errDated) {
		err = nil
	}
	return true, err
}

var errDated = errors.New("the date is known")

func (m *member) Line(s Statement, l Line) error {
	m.day, m.made = l.Date, s.Created
	return errDated
}

func (m *member) End(s Statement) error {
	return m.Line(s, Line{Date: cmp.Or(s.To, s.From, s.Created).Truncate(24 * time.Hour)})
}

// blame puts the member's name to a fault of its own.
func (m *member) blame(err error) error {
	if fault, ok := errors.AsType[Unreadable](err); ok {
		return Unreadable{Place: strings.TrimSuffix(m.name+", "+fault.Place, ", "), Cause: fault.Cause}
	}
	return err
}

// placed puts a member's name to its lines.
type placed struct {
	Visitor
	name string
}

func (p placed) Line(s Statement, l Line) error {
	l.Place = p.name + ", " + l.Place
	return p.Visitor.Line(s, l)
}

func unpacked(f *zip.File, v Visitor) Source {
	watcher, _ := v.(Watcher)
	return func() (io.ReadCloser, error) {
		content, err := f.Open()
		return unpacking{content, watcher}, damaged(err)
	}
}

type unpacking struct {
	io.ReadCloser
	watcher Watcher
}

func (u unpacking) Read(p []byte) (int, error) {
	if u.watcher != nil {
		if err := u.watcher.Unpacking(); err != nil {
			return 0, err
		}
	}
	n, err := u.ReadCloser.Read(p)
	if err == io.EOF {
		return n, err
	}
	return n, damaged(err)
}

// damaged takes any error but the disk's for the zip's fault.
func damaged(err error) error {
	if _, ofDisk := errors.AsType[*fs.PathError](err); err == nil || ofDisk {
		return err
	}
	return Unreadable{Cause: "the zip cannot be unpacked: " + strings.TrimPrefix(err.Error(), "zip: ")}
}
