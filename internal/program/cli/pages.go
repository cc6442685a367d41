package cli

// largestPage is the most that the API gives at once.
const largestPage = 500

// allPages reads a list to its end.
func allPages[T any, P interface{ GetNextPageToken() string }](items func(P) []T, read func(token string) (P, error)) (all []T, err error) {
	for token, more := "", true; more; more = token != "" {
		page, err := read(token)
		if err != nil {
			return nil, err
		}
		all, token = append(all, items(page)...), page.GetNextPageToken()
	}
	return all, nil
}
