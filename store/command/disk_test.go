package command_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
)

func TestNothingPretendsToSaveWithoutAFolder(t *testing.T) {
	v := newSite(t, store.Options{}, command.Extension{Shutdown: func() { t.Error("it shut down") }}).visit()
	for _, line := range []string{"SAVE", "BGSAVE", "BGSAVE SCHEDULE", "BGREWRITEAOF", "SHUTDOWN SAVE"} {
		assert.Contains(t, v.say(line), "(error) ERR persistence is off", line)
	}
	assert.Contains(t, v.say("WAITAOF 1 0 0"), "appendonly is disabled")
	assert.Contains(t, v.say("DEBUG LOADAOF"), "needs a store with an append-only file")
}

func TestDebugReloadGivesTheEncodingsOfALoad(t *testing.T) {
	v := newSite(t, store.Options{}).visit("SET n 1 EX 100", "APPEND n 2", "SELECT 5",
		"CONFIG SET zset-max-listpack-entries 1", "ZADD z 1 a 2 b", "ZREM z b")
	digest := v.say("DEBUG DIGEST")
	v.expect("OBJECT ENCODING z", `"skiplist"`, "DEBUG RELOAD", "OK", "OBJECT ENCODING z", `"listpack"`,
		"SELECT 0", "OK", "OBJECT ENCODING n", `"int"`, "DEBUG DIGEST", digest)
	assert.Contains(t, v.say("DEBUG RELOAD NOSAVE"), "not supported")
	assert.Contains(t, v.say("DEBUG RELOAD x"), "only supports")
}
