package sqlite

// Attempt is Atomic for work that may be run again. If it fails and again then reports true,
// the values that it took from counters are given back too.
func (db *DB) Attempt(work func() error, again func() bool) error {
	return db.Atomic(func() error {
		db.collect()
		restore, identity, retrying := db.snapshot(), db.LastIdentity, false
		db.OnRollback(func() {
			if retrying {
				restore()
				db.LastIdentity = identity
			}
		})
		err := work()
		retrying = err != nil && again()
		return err
	})
}
