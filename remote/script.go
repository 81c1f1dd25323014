package remote

import (
	"context"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"errors"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

//go:embed lua/*.lua
var luaFiles embed.FS

// A script with either first line is refused as a whole by a replica, so none stops half-way.
const (
	needsMemory = "#!lua\n"
	evenIfFull  = "#!lua flags=allow-oom\n"
)

// luaScript returns a script of a lock or a limit.
func luaScript(firstLine string, files ...string) *redis.Script {
	return joinLua(firstLine, append([]string{"common"}, files...)...)
}

func joinLua(firstLine string, files ...string) *redis.Script {
	source := []byte(firstLine)
	for _, file := range files {
		text, err := luaFiles.ReadFile("lua/" + file + ".lua")
		if err != nil {
			panic(err)
		}
		source = append(source, text...)
	}
	return redis.NewScript(string(source))
}

// The first number of a script's reply.
const (
	statusNo = iota
	statusYes
	statusAgain // the script has done its share of tidying, and nothing else
	statusMismatch
	statusEvicts
	statusYoung
)

// scriptReply is a status and the numbers that follow it, padded with zeros.
type scriptReply struct {
	status int64
	values [4]int64
}

func runScript(ctx context.Context, client redis.UniversalClient, script *redis.Script, key string, args ...any) (scriptReply, error) {
	return bounded(ctx, func(ctx context.Context) (r scriptReply, err error) {
		for r.status = statusAgain; r.status == statusAgain; {
			numbers, err := script.Run(ctx, client, []string{key}, args...).Int64Slice()
			if err != nil {
				return scriptReply{}, err
			}
			if len(numbers) == 0 {
				return scriptReply{}, errors.New("remote: a script's reply is empty")
			}
			r.status = numbers[0]
			copy(r.values[:], numbers[1:])
		}
		switch r.status {
		case statusEvicts:
			return scriptReply{}, ErrEviction
		case statusYoung:
			return scriptReply{}, errYoung
		}
		return r, nil
	})
}

const (
	standardPrefix = "marrow:"
	maxPlainTag    = 128
)

var tagEscaper = strings.NewReplacer("%", "%25", "{", "%7B", "}", "%7D")

// taggedKey gives each name a key of its own, of bounded length, whose slot the whole name decides.
func taggedKey(prefix, name string) string {
	if len(name) > maxPlainTag {
		return prefix + "{%#" + digestOf(name) + "}"
	}
	return prefix + "{" + tagEscaper.Replace(name) + "}"
}

func digestOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:18])
}

// unitsIn rounds up.
func unitsIn(d, unit time.Duration) int64 {
	if d <= 0 {
		return 0
	}
	return int64((d-1)/unit) + 1
}

func millis(d time.Duration) int64 { return unitsIn(d, time.Millisecond) }
