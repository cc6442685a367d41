package screening

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/partner"
)

// MatchRequest is the body of yente's POST /match/{dataset}.
type MatchRequest struct {
	Queries map[string]MatchQuery `json:"queries"`
}

// MatchQuery describes one party.
type MatchQuery struct {
	Schema     string `json:"schema"`
	Properties struct {
		Name []string `json:"name"`
	} `json:"properties"`
}

// MatchResponse answers each query under the same key.
type MatchResponse struct {
	Responses map[string]Matches `json:"responses"`
}

// Matches holds one query's candidates.
type Matches struct {
	Status  int         `json:"status"`
	Results []Candidate `json:"results"`
}

// Candidate is a listed entity. Match is the partner's own judgement of its score.
type Candidate struct {
	ID      string  `json:"id"`
	Caption string  `json:"caption"`
	Score   float64 `json:"score"`
	Match   *bool   `json:"match"`
}

// Catalog is the answer of yente's GET /catalog.
type Catalog struct {
	Datasets []Dataset `json:"datasets"`
}

// Dataset is one list of a catalog.
type Dataset struct {
	Name         string `json:"name"`
	Version      string `json:"version"`
	IndexVersion string `json:"index_version"`
}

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
func (y *Yente) Screen(ctx context.Context, name string) (Result, error) {
	const key = "party"
	// LegalEntity covers both people and companies, and a payment does not say which it pays.
	query := MatchQuery{Schema: "LegalEntity"}
	query.Properties.Name = []string{name}

	var response MatchResponse
	path := "/match/" + url.PathEscape(y.dataset) + "?limit=50"
	if err := y.client.Post(ctx, path, nil, MatchRequest{Queries: map[string]MatchQuery{key: query}}, &response); err != nil {
		return Result{}, err
	}
	matches := response.Responses[key]
	if matches.Results == nil || matches.Status != 0 && matches.Status != http.StatusOK {
		return Result{}, errors.New("the partner's answer has no results for the query")
	}
	result := Result{ListVersion: y.listVersion(ctx)}
	slices.SortStableFunc(matches.Results, func(a, b Candidate) int { return cmp.Compare(b.Score, a.Score) })
	for _, c := range matches.Results {
		if c.ID == "" {
			return Result{}, errors.New("the partner's answer has a result without an id")
		}
		if (c.Match == nil || *c.Match) && !slices.ContainsFunc(result.Hits, func(h Hit) bool { return h.ID == c.ID }) {
			result.Hits = append(result.Hits, Hit{ID: c.ID, Name: c.Caption, Score: c.Score, Why: "the screening partner reports a match"})
		}
	}
	return result, nil
}

// listVersion asks the catalog once a minute, since /match does not say what it searched.
func (y *Yente) listVersion(ctx context.Context) string {
	y.mu.Lock()
	defer y.mu.Unlock()
	if time.Since(y.checkedAt) < time.Minute {
		return y.version
	}
	// The answer serves the callers of a whole minute, so this one's hurry must not spoil it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	y.version, y.checkedAt = y.dataset+", version not reported", time.Now()
	var catalog Catalog
	if y.client.Get(ctx, "/catalog", &catalog) == nil {
		for _, d := range catalog.Datasets {
			if d.Name == y.dataset {
				y.version = d.Name + " " + cmp.Or(d.IndexVersion, d.Version)
			}
		}
	}
	return y.version
}
