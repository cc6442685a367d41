package testbed

import (
	"net/http"
	"strings"
)

// Node is a server or a worker. Started again, it has the same addresses.
type Node struct {
	*Program
	Role, GRPCAddr, HTTPAddr, MetricsAddr string
}

// FirstServer is the one that the users and the partner call. It is not started yet.
func (c *Cluster) FirstServer() *Node {
	return &Node{Role: "server", GRPCAddr: c.GRPCAddr, HTTPAddr: strings.TrimPrefix(c.HTTPURL, "http://"), MetricsAddr: FreeAddress(c.T)}
}

// NewNode makes another "server", or a "worker". It is not started yet.
func (c *Cluster) NewNode(role string) *Node {
	return &Node{Role: role, GRPCAddr: FreeAddress(c.T), HTTPAddr: FreeAddress(c.T), MetricsAddr: FreeAddress(c.T)}
}

// launch starts a node from a sluice program, and does not wait for it.
func (c *Cluster) launch(n *Node, sluice string) {
	c.T.Helper()
	args := []string{n.Role, "--config", c.Dir.ConfigFile(), "--metrics-addr", n.MetricsAddr}
	if n.Role == "server" {
		args = append(args, "--grpc-addr", n.GRPCAddr, "--http-addr", n.HTTPAddr)
	}
	n.Program = SpawnWith(c.T, c.Env, sluice, args...)
}

// Start starts nodes all at once, and waits until each says that it is ready.
func (c *Cluster) Start(sluice string, nodes ...*Node) {
	c.T.Helper()
	for _, n := range nodes {
		c.launch(n, sluice)
	}
	for _, n := range nodes {
		n.AwaitLine(c.T, map[string]string{"server": "Serving", "worker": "taking tasks"}[n.Role])
		Eventually(c.T, "the "+n.Role+" is ready", func() bool { return c.IsReady(n) })
	}
}

// IsReady asks a node's readiness probe.
func (c *Cluster) IsReady(n *Node) bool {
	c.T.Helper()
	code, _, _ := Fetch(c.T, http.MethodGet, "http://"+n.MetricsAddr+"/readyz", nil, "")
	return code == http.StatusOK
}
