package files

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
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

func connectS3(a address, loc plan.Location, transport http.RoundTripper) (service, error) {
	endpoint := cmp.Or(loc.Endpoint, os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), s3Hosts[a.scheme()])
	if endpoint == "" {
		return nil, errors.New("an s3compat:// location needs an ENDPOINT")
	}
	keys, err := s3Credentials(a, loc.Credentials)
	if err != nil {
		return nil, err
	}
	scheme, host, _ := plan.SplitScheme(plan.Public(endpoint))
	options := &minio.Options{Creds: keys, Secure: scheme != "http", Transport: transport, MaxRetries: attempts}
	// Amazon and Google tell where a bucket is, and that outranks the user's default region.
	if endpoint != s3Hosts[a.scheme()] {
		options.Region = cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"))
	}
	client, err := minio.New(strings.TrimSuffix(host, "/"), options)
	return s3Bucket{minio.Core{Client: client}, a.host()}, err
}

// s3Credentials takes the statement's keys, if it has any; else the environment's or the
// profile's; else none. It never asks an instance's metadata service.
func s3Credentials(a address, given map[string]string) (*credentials.Credentials, error) {
	if len(given) == 0 && a.user == "" {
		return credentials.NewChainCredentials([]credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}}), nil
	}
	id, secret := given["AWS_KEY_ID"], given["AWS_SECRET_KEY"]
	if pair := cmp.Or(given["SECRET"], a.user); id == "" {
		id, secret, _ = strings.Cut(pair, ":")
	}
	if id == "" || secret == "" {
		return nil, errors.New("only an access key and its secret can be used here, and the statement's credentials are not that")
	}
	return credentials.NewStaticV4(id, secret, given["AWS_TOKEN"]), nil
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
