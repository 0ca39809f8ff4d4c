// Package e2e tests a whole registry as its users meet it: over HTTP, crawling
// real servers on a loopback network.
package e2e
