package console

import (
	"fmt"
	"html/template"
	"io/fs"
	"net/url"
	"path"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/reconciliations"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

// They are parsed at the first page, so that the commands of this program do not wait for it.
var templates = sync.OnceValue(parse)

func parse() map[string]*template.Template {
	shared := template.Must(template.New("layout.html").Funcs(template.FuncMap{
		"word": process.Word, "label": label, "amount": display.Amount, "number": display.Number, "clock": clock, "relative": relative,
		"kind": func(s *pb.Status) string { return capital(process.TraitsOf(s).Word) },
		"path": pathOf, "summary": display.Summary, "state": stateOf, "tone": toneOf, "openHits": process.OpenHits, "toolOf": toolOf,
		"whose": reconciliations.Whose, "where": reconciliations.Where, "fieldWords": display.FieldWords, "plain": display.Plain,
		"bankDetails": display.BankDetails, "itemNote": display.ItemNote, "progress": display.Progress, "count": display.Count, "capital": capital, "sentence": sentence,
		"percent": func(score float64) string { return fmt.Sprintf("%.0f%%", 100*score) },
	}).ParseFS(files, "templates/parts/*.html"))
	all := map[string]*template.Template{}
	paths, _ := fs.Glob(files, "templates/*.html")
	for _, file := range paths {
		all[strings.TrimSuffix(path.Base(file), ".html")] = template.Must(template.Must(shared.Clone()).ParseFS(files, file))
	}
	return all
}

func pathOf(s *pb.Status) string {
	return "/processes/" + url.PathEscape(s.GetOrg()) + "/" + s.GetReference()
}

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

func sentence(text string) string { return strings.TrimSuffix(capital(text), ".") + "." }

func label(value fmt.Stringer) string {
	return strings.Replace(capital(process.Word(value)), "Pay in", "Pay-in", 1)
}

func clock(t *timestamppb.Timestamp) string { return t.AsTime().Format("2 Jan 2006, 15:04:05 UTC") }

func relative(t *timestamppb.Timestamp) string {
	left := time.Until(t.AsTime())
	var span string
	switch d := left.Abs(); {
	case d < time.Minute && left < 0:
		return "just now"
	case d < time.Minute:
		span = "under a minute"
	case d < time.Hour:
		span = fmt.Sprintf("%.0f min", d.Minutes())
	case d < 48*time.Hour:
		span = fmt.Sprintf("%.0f h", d.Hours())
	default:
		span = fmt.Sprintf("%.0f days", d.Hours()/24)
	}
	if left < 0 {
		return span + " ago"
	}
	return "in " + span
}
