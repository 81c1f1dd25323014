package server

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/marrow/marrow/store/command"
)

// settings is what CONFIG SET can change while clients read it.
type settings struct {
	maxBulk, maxQuery, maxClients, timeout atomic.Int64

	output atomic.Pointer[outputLimits]
	secret atomic.Pointer[string]
}

func (s *settings) init(opts Options) {
	s.maxBulk.Store(512 << 20)
	s.maxQuery.Store(1 << 30)
	s.maxClients.Store(int64(cmp.Or(max(opts.MaxClients, 0), defaultMaxClients)))
	s.output.Store(&defaultOutputLimits)
	s.secret.Store(&opts.Password)
}

func (s *settings) password() string { return *s.secret.Load() }

func (s *Server) extension(onShutdown func()) command.Extension {
	x := command.Extension{Info: s.info(), Settings: []command.Setting{
		command.MemorySetting("proto-max-bulk-len", &s.settings.maxBulk, 1<<20, math.MaxInt64),
		command.MemorySetting("client-query-buffer-limit", &s.settings.maxQuery, 1<<20, math.MaxInt64),
		command.IntSetting("maxclients", &s.settings.maxClients, 1, math.MaxUint32),
		s.timeoutSetting(),
		{Name: "client-output-buffer-limit", Get: func() string { return s.settings.output.Load().String() }, Set: s.setOutputLimits},
		{Name: "requirepass", Get: s.settings.password, Set: s.setPassword},
		{Name: "bind", Get: s.bind, Set: s.setBind},
		{Name: "port", Get: s.port, Set: s.setPort},
		{Name: "unixsocket", Get: s.socketPath},
	}}
	if onShutdown != nil {
		x.Shutdown = func() { go onShutdown() } // Close would wait for the client's goroutine
	}
	return x
}

func (s *Server) setOutputLimits(text string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	limits, err := s.settings.output.Load().with(text)
	if err == nil {
		s.settings.output.Store(&limits)
	}
	return err
}

func (s *Server) setPassword(password string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if password == "" && slices.ContainsFunc(s.listeners, (*listener).exposed) {
		return errors.New("an address that is not loopback needs a password")
	}
	s.settings.secret.Store(new(strings.Clone(password)))
	return nil
}
