package server

import "github.com/marrow/marrow/store/command"

// CommandStats is [command.Engine.CommandStats] for the server's clients.
func (s *Server) CommandStats() []command.CallStats { return s.engine.CommandStats() }

// SlowLog is [command.Engine.SlowLog] for the server's clients.
func (s *Server) SlowLog() []command.SlowEntry { return s.engine.SlowLog() }
