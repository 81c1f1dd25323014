// Package clients tests that unchanged Redis clients and tools work with marrow. It has only
// tests, and is a module of its own so that none of them enters the library's go.mod.
//
// The tests of redis-cli and redis-benchmark look for them beside the program that $MARROW_REDIS names.
package clients
