package server

import (
	"encoding/json"
	"io"
	"maps"
	"slices"
)

// announce writes the JSON line that tells where the server listens.
func (s *Server) announce(out io.Writer) error {
	line := map[string]any{"password": s.Password}
	for _, l := range s.listeners {
		part := map[string]any{"host": l.endpoint.Host, "port": l.endpoint.Port}
		for name, detail := range l.protocol.Connection().Details {
			part[name] = detail
		}
		line[l.Name] = part
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(line)
}

// environment is what a served command needs to connect, as NAME=VALUE.
func (s *Server) environment() []string {
	variables := map[string]string{PasswordVariable: s.Password}
	for _, l := range s.listeners {
		maps.Copy(variables, l.protocol.Connection().Variables)
	}
	var environment []string
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		environment = append(environment, name+"="+variables[name])
	}
	return environment
}
