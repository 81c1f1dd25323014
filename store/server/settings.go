package server

import (
	"cmp"
	"errors"
	"math"
	"net"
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
		{Name: "bind", Get: s.host, Set: s.setBind},
		{Name: "port", Get: s.port, Set: s.setPort},
		{Name: "unixsocket", Get: func() string { return s.address("unix") }},
	}}
	if onShutdown != nil {
		x.Shutdown = func() { go onShutdown() } // Close would wait for the client's goroutine
	}
	return x
}

// setPort accepts the value that it has, since tools put back all that they have read.
func (s *Server) setPort(port string) error {
	if port != s.port() {
		return errors.New("Unable to listen on this port: listeners are immutable") //nolint:staticcheck // it begins as Redis's does
	}
	return nil
}

// setBind changes no listener. It accepts the present address, with any
// loopback ones beside it, as test harnesses give "127.0.0.1 ::1".
func (s *Server) setBind(list string) error {
	hosts, present := strings.Split(list, " "), s.host()
	foreign := func(host string) bool { return host != present && !net.ParseIP(host).IsLoopback() }
	if !slices.Contains(hosts, present) || slices.ContainsFunc(hosts, foreign) {
		return errors.New("can't set immutable config")
	}
	return nil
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

func (s *Server) host() string {
	host, _, _ := net.SplitHostPort(s.address("tcp"))
	return host
}

func (s *Server) port() string {
	_, port, _ := net.SplitHostPort(s.address("tcp"))
	return cmp.Or(port, "0")
}
