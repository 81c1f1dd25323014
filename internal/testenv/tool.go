package testenv

import (
	"path/filepath"
	"testing"
)

// RedisTool returns the path of a program, such as redis-cli, that lies beside $MARROW_REDIS.
func RedisTool(tb testing.TB, name string) string {
	tb.Helper()
	return filepath.Join(filepath.Dir(need(tb, "MARROW_REDIS", "a Redis 8.8 redis-server program")), name)
}

// ValkeyTool is [RedisTool] for $MARROW_VALKEY.
func ValkeyTool(tb testing.TB, name string) string {
	tb.Helper()
	return filepath.Join(filepath.Dir(need(tb, "MARROW_VALKEY", "a Valkey 9.1 valkey-server program")), name)
}
