package console

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	minKeyBytes = 32
	// A browser keeps 4 KiB in a cookie, and some issuers' tokens are longer.
	partBytes, maxParts = 3800, 3
)

// jar keeps values in cookies that only a holder of the key can read or make.
type jar struct {
	aead   cipher.AEAD
	prefix string
	secure bool
}

type sealed struct {
	Expires time.Time
	Value   any
}

func newJar(secret string, origin *url.URL) (j jar, err error) {
	if len(secret) < minKeyBytes {
		return j, fmt.Errorf("the cookie key must have at least %d characters", minKeyBytes)
	}
	key := sha256.Sum256([]byte("sluice console cookie " + secret))
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return j, err
	}
	// Cookies ignore ports, so two consoles on one host need names of their own.
	j.prefix = "sluice" + origin.Port() + "-"
	if j.secure = origin.Scheme == "https"; j.secure {
		j.prefix = "__Host-" + j.prefix
	}
	j.aead, err = cipher.NewGCMWithRandomNonce(block)
	return j, err
}

func (j jar) partName(name string, part int) string { return fmt.Sprint(j.prefix, name, part) }

func (j jar) put(w http.ResponseWriter, name string, value any, life time.Duration) error {
	return j.putWithin(maxParts, w, name, value, life)
}

// putSmall is for a cookie that is sent beside the session's, since proxies limit a header's size.
func (j jar) putSmall(w http.ResponseWriter, name string, value any, life time.Duration) error {
	return j.putWithin(1, w, name, value, life)
}

func (j jar) putWithin(parts int, w http.ResponseWriter, name string, value any, life time.Duration) error {
	plain, err := json.Marshal(sealed{time.Now().Add(life), value})
	if err != nil {
		return err
	}
	text := base64.RawURLEncoding.EncodeToString(j.aead.Seal(nil, nil, plain, []byte(name)))
	if len(text) > partBytes*parts {
		return errors.New("the " + name + " is too long to keep in cookies")
	}
	j.write(w, name, text)
	return nil
}

// write deletes the parts that text does not need.
func (j jar) write(w http.ResponseWriter, name, text string) {
	for part := range maxParts {
		n := min(len(text), partBytes)
		j.set(w, j.partName(name, part), text[:n])
		text = text[n:]
	}
}

// set deletes a cookie that has no value.
func (j jar) set(w http.ResponseWriter, name, value string) {
	// Strict would drop the cookie on the way back from the issuer.
	cookie := &http.Cookie{Name: name, Value: value, Path: "/", HttpOnly: true, Secure: j.secure, SameSite: http.SameSiteLaxMode}
	if value == "" {
		cookie.MaxAge = -1
	}
	http.SetCookie(w, cookie)
}

func (j jar) drop(w http.ResponseWriter, name string) { j.write(w, name, "") }

// dropAll forgets the session, and all that its user typed.
func (j jar) dropAll(w http.ResponseWriter, r *http.Request) {
	j.drop(w, sessionCookie)
	for _, cookie := range r.Cookies() {
		if strings.HasPrefix(cookie.Name, j.prefix) {
			j.set(w, cookie.Name, "")
		}
	}
}

// get reports whether the request has a genuine value that has not expired.
func (j jar) get(r *http.Request, name string, into any) bool {
	var text string
	for part := range maxParts {
		if cookie, err := r.Cookie(j.partName(name, part)); err == nil {
			text += cookie.Value
		}
	}
	box, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil {
		return false
	}
	plain, err := j.aead.Open(nil, nil, box, []byte(name))
	content := sealed{Value: into}
	return err == nil && json.Unmarshal(plain, &content) == nil && time.Now().Before(content.Expires)
}
