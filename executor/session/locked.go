package session

import "context"

// Locked makes an action take the write lock before it reads the catalog.
func Locked(action Action) Action {
	return func(ctx context.Context, s *Session) (result *Result, err error) {
		err = s.DB.Locked(func() (err error) {
			result, err = action(ctx, s)
			return err
		})
		return result, err
	}
}
