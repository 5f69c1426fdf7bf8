package files

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"copyinto/planner/plan"
)

// s3Hosts are the services that speak S3, by URL scheme.
var s3Hosts = map[string]string{
	"s3": "s3.amazonaws.com", "s3gov": "s3.us-gov-west-1.amazonaws.com", "s3china": "s3.cn-north-1.amazonaws.com.cn",
	"gcs": googleHost, "gs": googleHost,
}

const googleHost = "storage.googleapis.com"

type s3Bucket struct {
	core minio.Core
	name string
}

func (f *Files) connectS3(a address, loc plan.Location) (service, error) {
	env, usualHost := f.config.Env, s3Hosts[a.url.Scheme]
	endpoint := cmp.Or(loc.Endpoint, env.Get("AWS_ENDPOINT_URL_S3"), env.Get("AWS_ENDPOINT_URL"), usualHost)
	if endpoint == "" {
		return nil, errors.New("an s3compat:// location needs an ENDPOINT")
	}
	keys, err := s3Credentials(a, loc.Credentials, env)
	if err != nil {
		return nil, err
	}
	server := plan.ParseURL(endpoint)
	secure := server.Scheme != "http"
	options := &minio.Options{Creds: keys, Secure: secure, Transport: f.transport, MaxRetries: attempts}
	// Amazon and Google tell where a bucket is, and that outranks the user's default region.
	if endpoint != usualHost {
		options.Region = cmp.Or(env.Get("AWS_REGION"), env.Get("AWS_DEFAULT_REGION"))
	}
	// An endpoint with no scheme is all path.
	client, err := minio.New(strings.TrimSuffix(server.Host+server.Path, "/"), options)
	return s3Bucket{minio.Core{Client: client}, a.url.Host}, err
}

// s3Credentials takes the statement's keys, if it has any; else the environment's or the
// profile's; else none. It never asks an instance's metadata service.
func s3Credentials(a address, given map[string]string, env Environment) (*credentials.Credentials, error) {
	if len(given) == 0 && a.url.User() == "" {
		return s3FromEnvironment(env), nil
	}
	id, secret := given["AWS_KEY_ID"], given["AWS_SECRET_KEY"]
	if id == "" {
		id, secret, _ = strings.Cut(cmp.Or(given["SECRET"], a.url.User()), ":")
	}
	if id == "" || secret == "" {
		return nil, errors.New(
			"only an access key and its secret can be used here, and the statement's credentials are not that")
	}
	return credentials.NewStaticV4(id, secret, given["AWS_TOKEN"]), nil
}

// s3FromEnvironment takes the keys in the variables, or else those of the profile in the shared files.
func s3FromEnvironment(env Environment) *credentials.Credentials {
	id := cmp.Or(env.Get("AWS_ACCESS_KEY_ID"), env.Get("AWS_ACCESS_KEY"))
	secret := cmp.Or(env.Get("AWS_SECRET_ACCESS_KEY"), env.Get("AWS_SECRET_KEY"))
	if id != "" || secret != "" {
		return credentials.NewStaticV4(id, secret, env.Get("AWS_SESSION_TOKEN"))
	}
	files := []string{
		cmp.Or(env.Get("AWS_SHARED_CREDENTIALS_FILE"), awsFile(env, "credentials")),
		cmp.Or(env.Get("AWS_CONFIG_FILE"), awsFile(env, "config")),
	}
	// Given no file or no profile, the library would look in the process's environment.
	profile := cmp.Or(env.Get("AWS_PROFILE"), "default")
	var providers []credentials.Provider
	for _, file := range files {
		if file != "" {
			providers = append(providers, &credentials.FileAWSCredentials{Filename: file, Profile: profile})
		}
	}
	return credentials.NewChainCredentials(providers)
}

// awsFile is the usual place of a shared file, or "" for a user with no home folder.
func awsFile(env Environment, name string) string {
	if env.Home() == "" {
		return ""
	}
	return filepath.Join(env.Home(), ".aws", name)
}

func s3Error(err error) error {
	if e, ok := errors.AsType[minio.ErrorResponse](err); ok && e.StatusCode != 0 {
		return refusal{e.StatusCode, e.Code}
	}
	return err
}

func s3Object(key string, info minio.ObjectInfo) object {
	return object{key: key, size: info.Size, modified: info.LastModified, etag: strings.Trim(info.ETag, `"`)}
}

func (b s3Bucket) list(ctx context.Context, prefix string, wanted func(string) bool) (found []object, err error) {
	for info := range b.core.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: prefix, Recursive: true}) {
		if info.Err != nil {
			return nil, s3Error(info.Err)
		}
		if strings.HasPrefix(info.Key, prefix) && !strings.HasSuffix(info.Key, "/") && wanted(info.Key) {
			found = append(found, s3Object(info.Key, info))
		}
	}
	return found, ctx.Err()
}

func (b s3Bucket) stat(ctx context.Context, key string) (object, error) {
	info, err := b.core.StatObject(ctx, b.name, key, minio.StatObjectOptions{})
	return s3Object(key, info), s3Error(err)
}

func (b s3Bucket) fetch(ctx context.Context, o object, offset, end int64) (io.ReadCloser, string, error) {
	var options minio.GetObjectOptions
	if err := errors.Join(options.SetRange(offset, end-1), options.SetMatchETag(o.etag)); err != nil {
		return nil, "", err
	}
	body, info, _, err := b.core.GetObject(ctx, b.name, o.key, options)
	return body, info.ETag, s3Error(err)
}

func (b s3Bucket) publish(ctx context.Context, draft *os.File, key string, replace bool) error {
	info, err := draft.Stat()
	if err != nil {
		return err
	}
	options := minio.PutObjectOptions{DisableContentSha256: true, SendContentMd5: true}
	// Google does not take this condition on a write.
	if !replace && b.core.EndpointURL().Host != googleHost {
		options.SetMatchETagExcept("*")
	}
	_, err = b.core.Client.PutObject(ctx, b.name, key, draft, info.Size(), options)
	return s3Error(err)
}

func (b s3Bucket) remove(ctx context.Context, key string) error {
	return s3Error(b.core.RemoveObject(ctx, b.name, key, minio.RemoveObjectOptions{}))
}
