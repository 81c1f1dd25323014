package server

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"syscall"
)

// on returns the listeners of one network, oldest first.
func (s *Server) on(network string) []*listener {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.listeners), func(l *listener) bool { return !l.isOn(network) })
}

func (l *listener) host() string {
	host, _, _ := net.SplitHostPort(l.addr.String())
	return host
}

func (s *Server) hosts() (hosts []string) {
	for _, l := range s.on("tcp") {
		if !slices.Contains(hosts, l.host()) {
			hosts = append(hosts, l.host())
		}
	}
	return hosts
}

func (s *Server) bind() string { return strings.Join(s.hosts(), " ") }

// setBind opens and closes loopback listeners beside those given to Serve, which it must all name.
func (s *Server) setBind(list string) error {
	wanted := strings.Fields(list)
	unwanted := slices.DeleteFunc(s.on("tcp"), func(l *listener) bool { return slices.Contains(wanted, l.host()) })
	if i := slices.IndexFunc(unwanted, func(l *listener) bool { return !l.bound }); i >= 0 {
		return fmt.Errorf("%s stays open: the listeners that the server was given are immutable", unwanted[i].host())
	}
	for _, host := range wanted {
		// As in Redis, an IPv6 address is passed over on a system that has no IPv6.
		if err := s.open(host); err != nil && !errors.Is(err, syscall.EAFNOSUPPORT) {
			return err
		}
	}
	for _, l := range unwanted {
		s.forget(l)
	}
	return nil
}

func (s *Server) open(host string) error {
	switch present := s.on("tcp"); {
	case slices.Contains(s.hosts(), host):
		return nil
	case !net.ParseIP(host).IsLoopback():
		return errors.New("only loopback addresses can be added")
	case len(present) == 0 || !present[0].plain: // or it would be a way round TLS
		return errors.New("addresses can be added only beside a plain TCP listener")
	}
	ln, err := net.Listen("tcp", net.JoinHostPort(host, s.port()))
	if err != nil {
		return err
	}
	l, err := s.listen(ln, true)
	if err == nil {
		go func() { _ = s.accept(l) }() // it ends only by being closed
	}
	return err
}

func (s *Server) port() (port string) {
	if all := s.on("tcp"); len(all) > 0 {
		_, port, _ = net.SplitHostPort(all[0].addr.String())
	}
	return cmp.Or(port, "0")
}

// setPort accepts the value that it has, since tools put back all that they have read.
func (s *Server) setPort(port string) error {
	if port != s.port() {
		return errors.New("Unable to listen on this port: listeners are immutable") //nolint:staticcheck // it begins as Redis's does
	}
	return nil
}

func (s *Server) socketPath() string {
	if all := s.on("unix"); len(all) > 0 {
		return all[0].addr.String()
	}
	return ""
}
