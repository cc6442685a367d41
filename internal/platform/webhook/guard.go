package webhook

import (
	"errors"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"
)

const maxURL = 2000

// ErrPrivate is an address that a customer's URL may not reach.
var ErrPrivate = errors.New("the address is not public, and webhooks.allowPrivate does not allow it")

// special are the ranges that are not the public internet, besides those that netip knows. Some carry
// an IPv4 address inside, which might be a private one.
var special = prefixes("0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "198.18.0.0/15",
	"198.51.100.0/24", "203.0.113.0/24", "240.0.0.0/4", "2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20")

var publicIPv6 = netip.MustParsePrefix("2000::/3")

func prefixes(all ...string) (parsed []netip.Prefix) {
	for _, text := range all {
		parsed = append(parsed, netip.MustParsePrefix(text))
	}
	return parsed
}

// Guard keeps customers' URLs out of the private network. It holds the ranges that the config allows.
type Guard []netip.Prefix

// checkAddress refuses an address that is neither public nor allowed.
func (g Guard) checkAddress(a netip.Addr) error {
	a = a.Unmap().WithZone("")
	holds := func(p netip.Prefix) bool { return p.Contains(a) }
	public := a.IsGlobalUnicast() && !a.IsPrivate() && !slices.ContainsFunc(special, holds) && (a.Is4() || holds(publicIPv6))
	if !public && !slices.ContainsFunc(g, holds) {
		return ErrPrivate
	}
	return nil
}

// Control is a dialer's hook. It sees the address after its name is resolved, so no name can lead past it.
func (g Guard) Control(_, address string, _ syscall.RawConn) error {
	target, err := netip.ParseAddrPort(address)
	if err != nil {
		return err
	}
	return g.checkAddress(target.Addr())
}

// CheckURL refuses early what could never be delivered. It resolves no name: Control does the guarding.
func (g Guard) CheckURL(text string) error {
	u, err := url.Parse(text)
	if err != nil || len(text) > maxURL || u.Hostname() == "" || u.User != nil || u.Scheme != "https" && u.Scheme != "http" {
		return errors.New("must be an https URL of at most 2,000 characters, without a user or a password")
	}
	host := u.Hostname()
	if strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	address, err := netip.ParseAddr(host)
	literal := err == nil
	if literal && g.checkAddress(address) != nil {
		return ErrPrivate
	}
	if private := literal && Guard(nil).checkAddress(address) != nil; u.Scheme == "http" && !private {
		return errors.New("must be https: events hold names and account numbers")
	}
	return nil
}
