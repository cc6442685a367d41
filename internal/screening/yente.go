package screening

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/partner"
	"github.com/sluice-gateway/sluice/internal/process"
)

// maxTexts is how many go in one request. A text takes up to two queries, and a yente takes 100, unless it is set to take more.
const maxTexts = 50

// Yente screens through a partner that speaks the protocol of OpenSanctions' yente.
type Yente struct {
	client  partner.Client
	dataset string

	mu        sync.Mutex
	version   string
	checkedAt time.Time
}

// NewYente makes the adapter for the partner at a URL.
func NewYente(address, apiKey, dataset string) *Yente {
	return &Yente{client: partner.NewClient(address, "ApiKey", apiKey), dataset: dataset}
}

// Screen implements Screener.
func (y *Yente) Screen(ctx context.Context, texts []process.Screenable) (Result, error) {
	var result Result
	for first := 0; first < len(texts); first += maxTexts {
		end := min(len(texts), first+maxTexts)
		request := MatchRequest{Queries: map[string]MatchQuery{}}
		for i := first; i < end; i++ {
			request.add(queryKey(i), texts[i])
		}
		var response MatchResponse
		if err := y.client.Post(ctx, "/match/"+url.PathEscape(y.dataset)+"?limit=50", nil, request, &response); err != nil {
			return Result{}, err
		}
		if err := response.check(request); err != nil {
			return Result{}, err
		}
		for i := first; i < end; i++ {
			result.Hits = append(result.Hits, y.hits(response, i, texts[i])...)
		}
	}
	result.ListVersion = y.listVersion(ctx, len(texts) > 0)
	return result, nil
}

func (r MatchResponse) check(request MatchRequest) error {
	for key := range request.Queries {
		matches := r.Responses[key]
		if matches.Results == nil || matches.Status != 0 && matches.Status != http.StatusOK {
			return fmt.Errorf("the partner's answer has no results for the query %q", key)
		}
		if slices.ContainsFunc(matches.Results, func(c Candidate) bool { return c.ID == "" }) {
			return errors.New("the partner's answer has a result without an id")
		}
	}
	return nil
}

func (y *Yente) hits(response MatchResponse, i int, text process.Screenable) (hits []Hit) {
	for _, suffix := range []string{"", nameAlone} {
		candidates := response.Responses[queryKey(i)+suffix].Results
		slices.SortStableFunc(candidates, func(a, b Candidate) int { return cmp.Compare(b.Score, a.Score) })
		for _, c := range candidates {
			if c.Match != nil && !*c.Match || slices.ContainsFunc(hits, func(h Hit) bool { return h.ID == c.ID }) {
				continue
			}
			hit := c.hit()
			hit.Text, hit.List = i, cmp.Or(hit.List, y.dataset)
			if suffix == nameAlone && len(hit.BirthDates) > 0 {
				hit.lower(text.BirthDate)
			}
			hits = append(hits, hit)
		}
	}
	slices.SortStableFunc(hits, bestFirst)
	return hits
}

func (c Candidate) hit() Hit {
	hit := Hit{ID: c.ID, List: strings.Join(c.Datasets, ", "), Name: c.Caption, Score: c.Score, Why: "the screening partner reports a match"}
	said := append([]string{c.Caption}, c.Datasets...)
	for property, values := range c.Properties {
		for _, value := range values {
			said = append(said, property+string(value))
			var date string
			if property == "birthDate" && json.Unmarshal(value, &date) == nil {
				hit.BirthDates = append(hit.BirthDates, date)
			}
		}
	}
	hit.EntryVersion = setPrint(said)
	return hit
}

// listVersion asks the catalog once a minute, since /match does not say what it searched.
// A failure is remembered only if the partner is known to be up.
func (y *Yente) listVersion(ctx context.Context, up bool) string {
	y.mu.Lock()
	defer y.mu.Unlock()
	if time.Since(y.checkedAt) < time.Minute {
		return y.version
	}
	// The answer serves the callers of a whole minute, so this one's hurry must not spoil it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	// A call that fails keeps the last version: a new one has every customer screened again.
	y.version = cmp.Or(y.version, y.dataset+", version not reported")
	var catalog Catalog
	err := y.client.Get(ctx, "/catalog", &catalog)
	if err == nil || up {
		y.checkedAt = time.Now()
	}
	if err == nil {
		for _, d := range catalog.Datasets {
			if d.Name == y.dataset {
				y.version = d.Name + " " + cmp.Or(d.IndexVersion, d.Version)
			}
		}
	}
	return y.version
}
