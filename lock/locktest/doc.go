// Package locktest checks that a [lock.Backend] keeps its contract.
package locktest
