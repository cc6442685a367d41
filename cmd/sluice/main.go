// Command sluice runs Sluice, and is its command-line client.
package main

import "github.com/sluice-gateway/sluice"

func main() { sluice.Main() }
