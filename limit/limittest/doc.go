// Package limittest checks that a [limit.Backend] keeps its contract.
package limittest
