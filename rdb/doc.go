// Package rdb reads and writes the snapshot files of Redis and Valkey, and the payloads of DUMP.
package rdb
