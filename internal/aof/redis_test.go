package aof

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
)

// serve starts a server on a folder, runs use, and shuts the server down.
func serve(t *testing.T, program, dir string, use func(*redis.Client)) {
	socket := filepath.Join(dir, "s")
	server := exec.CommandContext(t.Context(), program, "--port", "0", "--unixsocket", socket, "--dir", dir,
		"--save", "", "--appendonly", "yes", "--aof-timestamp-enabled", "yes")
	require.NoError(t, server.Start())
	client := redis.NewClient(&redis.Options{Network: "unix", Addr: socket, Protocol: 2, MaxRetries: -1, ReadTimeout: time.Minute})
	defer func() {
		client.Shutdown(t.Context())
		_ = client.Close()
		assert.NoError(t, server.Wait())
	}()
	require.Eventually(t, func() bool {
		_, err := os.Stat(socket)
		return err == nil && client.DBSize(t.Context()).Err() == nil
	}, 30*time.Second, 5*time.Millisecond)
	use(client)
}

func TestRealServersShareTheFiles(t *testing.T) {
	sound := extend(t, "", commands("SET a 1"), commands("MULTI", "INCR a", "INCR a", "EXEC"))
	torn := extend(t, sound, commands("SET a lost"))
	for name, tool := range map[string]func(testing.TB, string) string{"redis": testenv.RedisTool, "valkey": testenv.ValkeyTool} {
		for state, file := range map[string]string{"sound": sound, "torn": torn[:len(torn)-3]} {
			t.Run(name+"/"+state, func(t *testing.T) {
				t.Parallel()
				program := tool(t, name+"-server")
				dir, err := os.MkdirTemp("", "marrow") //nolint:usetesting // t.TempDir can outgrow a socket path
				require.NoError(t, err)
				t.Cleanup(func() { _ = os.RemoveAll(dir) })

				m := &Manifest{Comments: []string{" a comment"}, Increments: []Part{{Name: `a "b".aof`, Seq: 1}}}
				manifest, log := filepath.Join(dir, Dir, ManifestName), filepath.Join(dir, Dir, m.Increments[0].Name)
				require.NoError(t, os.Mkdir(filepath.Dir(log), 0o700))
				require.NoError(t, os.WriteFile(manifest, m.Bytes(), 0o600))
				require.NoError(t, os.WriteFile(log, []byte(file), 0o600))
				out, err := exec.CommandContext(t.Context(), tool(t, name+"-check-aof"), manifest).CombinedOutput()
				assert.Equal(t, state == "sound", err == nil, "%s", out)

				serve(t, program, dir, func(c *redis.Client) {
					assert.Equal(t, int64(4), c.Incr(t.Context(), "a").Val())
				})
				text, err := os.ReadFile(manifest)
				require.NoError(t, err)
				after, err := ReadManifest(bytes.NewReader(text))
				require.NoError(t, err)
				assert.Equal(t, m.Increments[0].Name, after.Increments[0].Name)

				text, err = os.ReadFile(log)
				require.NoError(t, err)
				both := extend(t, string(text), commands("INCR a"))
				assert.Equal(t, 4, strings.Count(strings.ToUpper(strings.Join(read(t, both).units, " ")), "INCR A"))
				require.NoError(t, os.WriteFile(log, []byte(both), 0o600))
				serve(t, program, dir, func(c *redis.Client) {
					assert.Equal(t, "5", c.Get(t.Context(), "a").Val())
				})
			})
		}
	}
}
