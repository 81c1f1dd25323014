package script

import (
	"container/list"
	"crypto/sha1"
	"encoding/hex"
	"strings"
	"sync"
	"sync/atomic"

	lua "github.com/yuin/gopher-lua"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/store/command"
	"github.com/marrow/marrow/store/script/internal/vm"
)

const (
	maxEvictable = 500 // as in Redis
	shaLength    = 2 * sha1.Size
)

// A program is a compiled script.
type program struct {
	flags
	source, sha string
	chunk       *lua.FunctionProto
	place       *list.Element // in cache.recent; nil if it came from SCRIPT LOAD
}

// A cache holds programs. It finds them by source too, so that EVAL computes no digest.
type cache struct {
	inputs vm.Inputs // of the runner that its programs are for

	mu              sync.Mutex
	bySHA, bySource map[string]*program
	recent          list.List // the evictable programs, most recently used first
	bytes           int       // of the sources
	evicted         atomic.Int64
}

func digest(text string) string {
	sum := sha1.Sum(mem.Bytes(text))
	return hex.EncodeToString(sum[:])
}

// find needs the lock.
func (c *cache) find(sha string) *program {
	p := c.bySHA[sha]
	if p == nil && len(sha) == shaLength {
		p = c.bySHA[strings.ToLower(sha)]
	}
	return p
}

// peek returns the program with a digest, or nil.
func (c *cache) peek(sha string) *program {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.find(sha)
}

// use is peek for a program that is about to run.
func (c *cache) use(sha string) *program {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.touch(c.find(sha), false)
}

func (c *cache) touch(p *program, pin bool) *program {
	switch {
	case p == nil || p.place == nil:
	case pin:
		c.recent.Remove(p.place)
		p.place = nil
	default:
		c.recent.MoveToFront(p.place)
	}
	return p
}

// compile returns the program for a source, or nil and an error reply. A pinned one is never evicted.
func (c *cache) compile(source string, pin bool) (*program, command.Reply) {
	c.mu.Lock()
	p := c.touch(c.bySource[source], pin)
	c.mu.Unlock()
	if p != nil {
		return p, command.Reply{}
	}
	f, body, refusal := parseShebang(source)
	if refusal.IsError() {
		return nil, refusal
	}
	if err := vm.Check(); err != nil {
		return nil, command.Fail(err)
	}
	chunk, err := library().Compile(body, "@user_script", c.inputs)
	if err != nil {
		return nil, command.Errorf("ERR Error compiling script (new function): %v", err)
	}
	return c.add(&program{flags: f, source: strings.Clone(source), sha: digest(source), chunk: chunk}, pin), refusal
}

func (c *cache) add(p *program, pin bool) *program {
	c.mu.Lock()
	defer c.mu.Unlock()
	if first := c.bySource[p.source]; first != nil { // another caller compiled it meanwhile
		return c.touch(first, pin)
	}
	if c.bySHA == nil {
		c.bySHA, c.bySource = map[string]*program{}, map[string]*program{}
	}
	c.bySHA[p.sha], c.bySource[p.source] = p, p
	c.bytes += len(p.source)
	if !pin {
		p.place = c.recent.PushFront(p)
	}
	if c.recent.Len() > maxEvictable {
		oldest := c.recent.Remove(c.recent.Back()).(*program)
		delete(c.bySHA, oldest.sha)
		delete(c.bySource, oldest.source)
		c.bytes -= len(oldest.source)
		c.evicted.Add(1)
	}
	return p
}

func (c *cache) flush() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.bySHA, c.bySource, c.bytes = nil, nil, 0
	c.recent.Init()
}

func (c *cache) size() (programs, bytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.bySHA), c.bytes
}
