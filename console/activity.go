package console

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// activityView is every process that some filters keep. The first of them is the words.
type activityView struct {
	filters
	List    listing
	Actions []link
}

func (a activityView) Words() field  { return a.Fields[0] }
func (a activityView) More() []field { return a.Fields[1:] }

// Narrowed keeps a filter that is in force from being folded away.
func (a activityView) Narrowed() bool {
	return slices.ContainsFunc(a.More(), func(f field) bool { return f.Value != "" })
}

func (v *visit) activity() error {
	req, err := v.activityRequest()
	var l listing
	if err == nil {
		l, err = v.fetch(req, "Nothing matches.")
	}
	return v.showActivity(l, err)
}

func (v *visit) showActivity(l listing, refusal error) error {
	view := activityView{filters: v.filters(v.activityFields()), List: l}
	if err := view.mark(refusal); err != nil {
		return err
	}
	s := screen{Title: "All activity", Code: view.code(), Body: view, Here: "/processes"}
	if !view.Refused {
		s.Follow = v.refreshed()
	}
	return v.show("activity", s)
}

func (v *visit) activityFields() []field {
	kinds := slices.DeleteFunc(choices[pb.Kind](pb.Kind_name), func(o option) bool {
		return !v.Caller.IsStaff() && process.KeyOf(&pb.Status{Kind: pb.Kind(pb.Kind_value[o.Value])}).Hidden
	})
	fields := slices.Concat([]field{
		{Name: "text", Label: "Words", Hint: "From a name, memo, id, reference or account number."},
		{Name: "kind", Label: "Kind", Options: kinds},
		{Name: "state", Label: "State", Options: choices[pb.State](pb.State_name)},
		{Name: "wait", Label: "Waiting for", Options: choices[pb.Wait](pb.Wait_name)},
		{Name: "account", Label: "Account id"},
		{Name: "minAmount", Label: "Min amount", Type: process.Decimal, Hint: "In any currency."},
		{Name: "maxAmount", Label: "Max amount", Type: process.Decimal},
	}, dayFields(), []field{
		{Name: "metadata", Label: "Metadata", Type: process.TextArea, Hint: "One key=value on each line."},
	})
	if v.Caller.IsStaff() {
		fields = slices.Insert(fields, 1, v.orgFilter())
	}
	return fields
}

// activityRequest reads activityFields.
func (v *visit) activityRequest() (*pb.ListRequest, error) {
	var problems process.Problems
	amount := func(name string) string {
		value, err := plainAmount(v.asked(name), "")
		problems.Check(name, err)
		return value
	}
	choice := func(name string, values map[string]int32) int32 {
		value, known := values[v.asked(name)]
		if !known && v.asked(name) != "" {
			problems.Add(name, "is none of the choices")
		}
		return value
	}
	req := &pb.ListRequest{
		Org: v.scope(), Text: v.asked("text"), Account: v.asked("account"), MinAmount: amount("minAmount"), MaxAmount: amount("maxAmount"),
		Kind: pb.Kind(choice("kind", pb.Kind_value)), State: pb.State(choice("state", pb.State_value)), Wait: pb.Wait(choice("wait", pb.Wait_value)),
		Metadata: pairs(v.asked("metadata"), &problems),
	}
	if v.Caller.IsStaff() {
		req.Org = cmp.Or(v.asked("org"), req.GetOrg())
	}
	first, last := v.days(&problems)
	if !first.IsZero() {
		req.StartedAfter = first.Format(time.DateOnly)
	}
	// No date can spell the day after the year 9999, and nothing starts that late.
	if end := last.AddDate(0, 0, 1); !last.IsZero() && end.Year() <= 9999 {
		req.StartedBefore = end.Format(time.DateOnly)
	}
	return req, problems.Err()
}

func pairs(lines string, problems *process.Problems) map[string]string {
	metadata := map[string]string{}
	for line := range strings.Lines(lines) {
		key, value, paired := strings.Cut(line, "=")
		key = strings.TrimSpace(key)
		switch _, twice := metadata[key]; {
		case twice:
			problems.Add("metadata", "has the key %.70q twice", key)
		case paired:
			metadata[key] = strings.TrimSpace(value)
		case key != "":
			problems.Add("metadata", "%.70q must be a key and its value, such as invoice=1042", key)
		}
	}
	return metadata
}

func choices[E interface {
	~int32
	fmt.Stringer
}](names map[int32]string) []option {
	options := []option{{Text: "Any"}}
	for _, n := range slices.Sorted(maps.Keys(names))[1:] {
		options = append(options, option{Value: names[n], Text: label(E(n))})
	}
	return options
}
