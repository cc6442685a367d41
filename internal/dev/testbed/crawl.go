package testbed

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
)

// Crawl uses all of a sandbox's console, as each of its users. It opens every page that a link or a form leads to,
// and only then posts every form, with its confirmations. An empty field gets what typed has for its name, or a word
// if it is required. No page may fail, and no link may be refused.
//
// It returns all that the pages offered to send.
func Crawl(t testing.TB, origin string, typed map[string]string) (offered url.Values) {
	t.Helper()
	first, err := url.Parse(origin + "/sign-in")
	require.NoError(t, err)
	c := &crawl{t: t, typed: typed, offered: url.Values{}, posted: map[string]bool{}}
	var users []*crawler
	for _, signIn := range c.newCrawler().open(move{to: first}) {
		if signIn.post {
			user := c.newCrawler()
			user.read(user.open(signIn))
			users = append(users, user)
		}
	}
	require.NotEmpty(t, users)
	for _, user := range users {
		user.send(user.posts, stepsToAForm)
	}
	return c.offered
}

// stepsToAForm ends the sending of a form that comes back refused.
const stepsToAForm = 3

type crawl struct {
	t       testing.TB
	typed   map[string]string
	offered url.Values
	// posted is shared, since a second user would only find the same thing done.
	posted map[string]bool
}

// crawler is one user.
type crawler struct {
	*crawl
	client *http.Client
	opened map[string]bool
	posts  []move
}

func (c *crawl) newCrawler() *crawler {
	jar, err := cookiejar.New(nil)
	require.NoError(c.t, err)
	return &crawler{crawl: c, client: &http.Client{Jar: jar}, opened: map[string]bool{}}
}

// read goes wherever nothing is changed by going, nearest first, and keeps the rest for later.
func (c *crawler) read(moves []move) {
	for i := 0; i < len(moves); i++ {
		m := moves[i]
		for name, values := range m.values {
			c.offered[name] = append(c.offered[name], values...)
		}
		if sort := m.sort(); c.opened[sort] {
			continue
		} else if c.opened[sort] = true; m.post {
			c.posts = append(c.posts, m)
		} else {
			moves = append(moves, c.open(m)...)
		}
	}
}

func (c *crawler) send(moves []move, steps int) {
	for _, m := range moves {
		if sort := m.sort(); m.post && steps > 0 && !c.posted[sort] {
			c.posted[sort] = true
			c.send(c.open(m), steps-1)
		}
	}
}

// open makes a move, and returns those of the page that follows.
func (c *crawler) open(m move) []move {
	res, err := c.client.Do(m.request(c.t))
	require.NoError(c.t, err)
	defer res.Body.Close()
	assert.NotEqual(c.t, http.StatusInternalServerError, res.StatusCode, m.sort())
	if m.button == "" && !m.post {
		assert.NotContains(c.t, []int{http.StatusForbidden, http.StatusNotFound}, res.StatusCode, "the link to %s", m.to)
	}
	if !strings.HasPrefix(res.Header.Get("Content-Type"), "text/html") {
		return nil
	}
	page, err := html.Parse(res.Body)
	require.NoError(c.t, err)
	return movesOn(page, res.Request.URL, c.typed)
}

// sort is the same for moves that differ only in what they fill in.
func (m move) sort() string {
	return fmt.Sprint(m.post, " ", m.to.Path, slices.Sorted(maps.Keys(m.values)), m.button)
}
