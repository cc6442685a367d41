package sandbox

import (
	"net/http"
	"strings"

	"github.com/sluice-gateway/sluice/internal/screening"
)

// HitID is the one entry on the sandbox's list.
const HitID = "sandbox-1"

func match(r *http.Request) (screening.MatchResponse, error) {
	request, err := decode[screening.MatchRequest](r)
	response := screening.MatchResponse{Responses: map[string]screening.Matches{}}
	for key, query := range request.Queries {
		matches := screening.Matches{Status: http.StatusOK, Results: []screening.Candidate{}}
		if strings.Contains(strings.ToLower(strings.Join(query.Properties.Name, " ")), "sanctioned") {
			matches.Results = append(matches.Results, screening.Candidate{ID: HitID, Caption: "Sanctioned Party", Score: 1, Match: new(true)})
		}
		response.Responses[key] = matches
	}
	return response, err
}

func catalog(*http.Request) (screening.Catalog, error) {
	return screening.Catalog{Datasets: []screening.Dataset{{Name: string(Name), Version: "1"}}}, nil
}
