package server

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/store/command"
)

// settings is what CONFIG SET can change while clients read it.
type settings struct {
	maxBulk, maxQuery, maxClients atomic.Int64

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

func (s *Server) extension() command.Extension {
	return command.Extension{
		Groups: []command.Group{{Name: "server", Specs: []command.Spec{shutdownSpec}}},
		Info:   s.info(),
		Settings: []command.Setting{
			sizeSetting("proto-max-bulk-len", &s.settings.maxBulk),
			sizeSetting("client-query-buffer-limit", &s.settings.maxQuery),
			numberSetting("maxclients", &s.settings.maxClients, 1, math.MaxUint32, num.ParseInt, "argument couldn't be parsed into an integer"),
			{Name: "client-output-buffer-limit", Get: func() string { return s.settings.output.Load().String() }, Set: s.setOutputLimits},
			{Name: "requirepass", Get: s.settings.password, Set: s.setPassword},
			{Name: "bind", Get: func() string { host, _ := s.hostPort(); return host }},
			{Name: "port", Get: func() string { _, port := s.hostPort(); return port }},
			{Name: "unixsocket", Get: func() string { return s.address("unix") }},
		},
	}
}

func sizeSetting(name string, value *atomic.Int64) command.Setting {
	return numberSetting(name, value, 1<<20, math.MaxInt64, num.ParseBytes, "argument must be a memory value")
}

func numberSetting(name string, value *atomic.Int64, least, most int64, parse func(string) (int64, bool), malformed string) command.Setting {
	return command.Setting{
		Name: name,
		Get:  func() string { return strconv.FormatInt(value.Load(), 10) },
		Set: func(text string) error {
			switch n, ok := parse(text); {
			case !ok:
				return errors.New(malformed)
			case n < least || n > most:
				return fmt.Errorf("argument must be between %d and %d inclusive", least, most)
			default:
				value.Store(n)
				return nil
			}
		},
	}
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

func (s *Server) hostPort() (host, port string) {
	host, port, _ = net.SplitHostPort(s.address("tcp"))
	return host, cmp.Or(port, "0")
}
