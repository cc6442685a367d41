package screening

import "encoding/json"

// MatchRequest is the body of yente's POST /match/{dataset}.
type MatchRequest struct {
	Queries map[string]MatchQuery `json:"queries"`
}

// MatchQuery describes one party.
type MatchQuery struct {
	Schema     string `json:"schema"`
	Properties struct {
		Name      []string `json:"name"`
		Country   []string `json:"country,omitempty"`
		BirthDate []string `json:"birthDate,omitempty"`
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
	// Datasets are the lists that have it.
	Datasets   []string                     `json:"datasets,omitempty"`
	Properties map[string][]json.RawMessage `json:"properties,omitempty"`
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
