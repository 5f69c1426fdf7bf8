package session

import (
	"maps"
	"sync"
	"sync/atomic"

	"copyinto/grammar"
)

// Vault holds the credentials that the sessions of one database have committed. They are never stored.
type Vault struct {
	mu   sync.Mutex
	byID map[int64]vaultEntry
	// version counts the changes.
	version atomic.Int64
}

// vaultEntry holds an object's secrets, which are replaced and never changed.
type vaultEntry struct {
	secrets map[string]string
	version int64
}

func (v *Vault) put(id int64, secrets map[string]string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.byID == nil {
		v.byID = map[int64]vaultEntry{}
	}
	v.byID[id] = vaultEntry{secrets, v.version.Add(1)}
}

// KeepCredentials gives an object its secrets. Other sessions get them once the work is committed.
func (s *Session) KeepCredentials(id int64, secrets map[string]string) {
	before := s.Credentials[id]
	s.Credentials[id] = secrets
	s.DB.OnRollback(func() { s.Credentials[id] = before })
	switch isTemporary := id < 0; {
	case isTemporary:
	case s.DB.Uncommitted():
		s.DB.OnCommit(func() error {
			s.Vault.put(id, secrets)
			return nil
		})
	default:
		s.Vault.put(id, secrets)
	}
}

// Refresh catches up with what other sessions and processes have committed. Call it between statements.
func (s *Session) Refresh() error {
	if s.Vault.version.Load() != s.vaultVersion {
		s.takeCredentials()
	}
	return s.DB.Refresh()
}

func (s *Session) takeCredentials() {
	s.Vault.mu.Lock()
	defer s.Vault.mu.Unlock()
	seen := s.vaultVersion
	s.vaultVersion = s.Vault.version.Load()
	for id, entry := range s.Vault.byID {
		if entry.version <= seen || maps.Equal(s.Credentials[id], entry.secrets) {
			continue
		}
		s.Credentials[id] = entry.secrets
		// This session has not seen the statement that gave them, and must mask them all the same.
		for name, secret := range entry.secrets {
			if grammar.IsSecret(name, secret) {
				s.Secrets.Remember(secret)
			}
		}
	}
}
