// Package must shortens tests: a step that should not fail panics if it does.
package must

// Do panics on an error.
func Do(err error) {
	if err != nil {
		panic(err)
	}
}

// Get returns a result, and panics on its error.
func Get[T any](v T, err error) T {
	Do(err)
	return v
}
