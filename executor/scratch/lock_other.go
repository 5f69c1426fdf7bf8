//go:build !unix

package scratch

// Without flock, what is abandoned cannot be told from what is in use, so nothing is swept.
type lock struct{}

func (lock) release()   {}
func claim(string) lock { return lock{} }
func sweep(string)      {}
