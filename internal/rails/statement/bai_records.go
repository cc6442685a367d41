package statement

import (
	"bufio"
	"bytes"
	"errors"
	"regexp"
	"strings"

	"github.com/sluice-gateway/sluice/internal/platform/bounded"
	"github.com/sluice-gateway/sluice/internal/platform/table"
)

var (
	// baiStart is a file's header. Its last group is the length of a record, where that is fixed.
	baiStart = regexp.MustCompile(`^01,[^,\n]*,[^,\n]*,\d{6},\d{0,4},(?:[^,\n]*,(\d*))?`)
	baiCode  = regexp.MustCompile(`^(?:(?:0[123]|16|49|9[89]),|88[,:])`)
	// baiNext is where another record begins on the same line.
	baiNext = regexp.MustCompile(`/[ \t]*(0[123],|16,\d{3},|88,|(?:49|9[89]),[+-]?\d+,\d)`)
)

// baiRecord is a record with its continuations, from which fields are taken in turn.
type baiRecord struct {
	code string
	line int
	// pieces are what is left of the record and of each continuation, without their codes and closing slashes.
	pieces []string
	size   int
}

// next returns a field. Those that a record leaves out at its end are empty.
func (r *baiRecord) next() string {
	if len(r.pieces) == 0 {
		return ""
	}
	field, rest, more := strings.Cut(r.pieces[0], ",")
	if r.pieces[0] = rest; !more {
		r.pieces = r.pieces[1:]
	}
	return strings.TrimSpace(field)
}

func (r *baiRecord) skip(fields int) {
	for ; fields > 0 && len(r.pieces) > 0; fields-- {
		r.next()
	}
}

// baiScanner cuts a file into records.
type baiScanner struct {
	// width is that of each record, in a file that pads them and has no line ends.
	width int
	// runOn is set once a record without text has had another after it on its line. Until then a slash in a text
	// ends nothing, or whoever sends money could write an entry into its message.
	runOn bool
	open  baiRecord
	// line is that of the last piece, and passed counts the line ends after it too.
	line, passed int
}

func newBAIScanner(head string) *baiScanner {
	width := number(baiStart.FindStringSubmatch(head)[1])
	if width == 0 || width >= len(head) || strings.Contains(head[:width], "\n") || !baiCode.MatchString(head[width:]) {
		width = 0
	}
	return &baiScanner{width: width}
}

func (s *baiScanner) split(data []byte, atEOF bool) (advance int, piece []byte, err error) {
	piece, _, ended := bytes.Cut(data, []byte("\n"))
	s.line = s.passed + 1
	if s.width > 0 && len(piece) > s.width {
		return s.width, piece[:s.width], nil
	}
	start := bytes.TrimSpace(piece)
	inText := bytes.HasPrefix(start, []byte("16,")) || s.open.code == "16" && (bytes.HasPrefix(start, []byte("88")) || !baiCode.Match(start))
	if s.width == 0 && (s.runOn || !inText) {
		if at := baiNext.FindSubmatchIndex(piece); at != nil {
			s.runOn = true
			return at[2], piece[:at[2]], nil
		}
	}
	switch {
	case ended:
		s.passed++
		return len(piece) + 1, piece, nil
	case atEOF && len(piece) > 0:
		return len(piece), piece, nil
	}
	return 0, nil, nil
}

func (s *baiScanner) scan(in *input, visit func(*baiRecord) error) error {
	scanner := bufio.NewScanner(in)
	scanner.Buffer(nil, bounded.PieceBytes)
	scanner.Split(s.split)
	for closed := true; scanner.Scan(); in.Next() {
		text := strings.TrimFunc(scanner.Text(), func(r rune) bool { return r <= ' ' || r == '\uFEFF' })
		switch coded := baiCode.MatchString(text); {
		case text == "":
			continue
		case !coded && (closed || s.open.code != "16"):
			// Only a text that is still open may go on without a code.
			return faultAt(s.line, "%s begins no BAI2 record", table.Quote(text))
		case coded && text[:2] == "88":
			text = text[3:]
		case coded:
			if err := s.flush(visit); err != nil {
				return err
			}
			s.open, text = baiRecord{code: text[:2], line: s.line}, text[3:]
		}
		text, closed = strings.CutSuffix(text, "/")
		s.open.pieces, s.open.size = append(s.open.pieces, text), s.open.size+len(text)+len("88,")
		if s.open.size > bounded.PieceBytes {
			return faultAt(s.open.line, "%v", bounded.ErrLongPiece)
		}
	}
	if err := scanner.Err(); errors.Is(err, bufio.ErrTooLong) || errors.Is(err, bounded.ErrLongPiece) {
		return faultAt(s.line, "%v", bounded.ErrLongPiece)
	} else if err != nil {
		return err
	}
	return s.flush(visit)
}

func (s *baiScanner) flush(visit func(*baiRecord) error) error {
	if s.open.code == "" {
		return nil
	}
	return visit(&s.open)
}
