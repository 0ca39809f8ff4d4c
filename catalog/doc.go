// Package catalog holds the types that every other package speaks in.
//
// An [Entry] keeps three things apart: what a publisher claims ([Profile]),
// what the registry proved ([Identity]) and what it saw ([Reputation]).
package catalog
