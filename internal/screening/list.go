package screening

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/sluice-gateway/sluice/internal/platform/yield"
	"github.com/sluice-gateway/sluice/internal/process"
)

// maxNameLength is the longest name, in characters, that a List holds or screens.
const maxNameLength = 1000

// errNameTooLong is what a List answers for a name beyond maxNameLength.
var errNameTooLong = fmt.Errorf("the name is longer than %d characters", maxNameLength)

// List screens against the publishers' own files, in one folder.
type List struct {
	dir     string
	opened  stamp
	current atomic.Pointer[loaded]
}

// loaded is a folder that is ready for screening.
type loaded struct {
	folder
	*register
	state State
}

// State is what a List has in use, and what is wrong in its folder.
type State struct {
	Version string
	Lists   []Dated
	Faults  []Fault
}

// Dated is a list with its date.
type Dated struct {
	Source Source
	Date   time.Time
	// ByFileTime says that the content has no date, so that Date is when the file was last written.
	ByFileTime bool
}

func (d Dated) String() string {
	text := fmt.Sprint(d.Source, " ", d.Date.UTC().Format(time.DateOnly))
	if d.ByFileTime {
		return text + " (file time)"
	}
	return text
}

// OpenList reads the lists in a folder. It refuses a folder with none, or with one that is empty or looks truncated.
func OpenList(dir string) (*List, error) {
	l := &List{dir: dir, opened: stampOf(dir)}
	f := readFolder(dir, nil)
	if len(f.refused) > 0 {
		return nil, fmt.Errorf("%s: %s", dir, f.refused[0])
	}
	if len(f.editions) == 0 {
		var unread strings.Builder
		for _, note := range f.notes {
			unread.WriteString("; " + note.String())
		}
		return nil, fmt.Errorf("%s has no sanctions list, such as OFAC's sdn.csv%s", dir, &unread)
	}
	l.install(f)
	return l, nil
}

func (l *List) install(f folder) {
	state := State{Faults: slices.Concat(f.refused, f.notes)}
	var labels, digests []string
	for _, source := range sources {
		if e, has := f.editions[source]; has {
			dated := Dated{source, e.dating().date, !e.dating().dated}
			state.Lists, labels = append(state.Lists, dated), append(labels, dated.String())
			for _, file := range e.files() {
				digests = append(digests, file.digest)
			}
		}
	}
	state.Version = strings.Join(labels, ", ") + " sha256:" + setPrint(digests)
	l.current.Store(&loaded{folder: f, register: newRegister(f.editions), state: state})
}

// State is the present one. Its slices must not be changed.
func (l *List) State() State { return l.current.Load().state }

// LogFaults names each file that is not read, or should not be there.
func (l *List) LogFaults(log *slog.Logger) {
	now := l.current.Load()
	for _, f := range now.refused {
		log.Error("sanctions file refused: its list stays as it last was", "file", f.File, "cause", f.Cause)
	}
	for _, f := range now.notes {
		log.Warn("stray file in the sanctions folder", "file", f.File, "cause", f.Cause)
	}
}

// Screen implements Screener.
func (l *List) Screen(ctx context.Context, texts []process.Screenable) (Result, error) {
	now := l.current.Load()
	result := Result{ListVersion: now.state.Version}
	for i, text := range texts {
		if text.Sort != process.Prose && utf8.RuneCountInString(text.Text) > maxNameLength {
			return Result{}, errNameTooLong
		}
		yield.Here(ctx)
		for _, hit := range now.hits(text) {
			hit.Text = i
			result.Hits = append(result.Hits, hit)
		}
	}
	return result, nil
}
