package cluster

import (
	"crypto/tls"
	"errors"
	"fmt"
	"os"

	"github.com/hashicorp/go-rootcerts"
)

// TLS holds the certificates, each as a file or as PEM text.
type TLS struct {
	CAFile, CAPath, CAPEM string
	CertFile, CertPEM     string
	KeyFile, KeyPEM       string
	ServerName            string
	SkipVerify            bool
}

func (t TLS) load() (*tls.Config, error) {
	config := &tls.Config{
		MinVersion:         tls.VersionTLS12,
		ServerName:         t.ServerName,
		InsecureSkipVerify: t.SkipVerify,
	}

	ca, err := fileOrText("ca_file", t.CAFile, t.CAPEM)
	if err != nil {
		return nil, err
	}
	if len(ca) > 0 || t.CAPath != "" {
		config.RootCAs, err = rootcerts.LoadCACerts(&rootcerts.Config{CACertificate: ca, CAPath: t.CAPath})
		if err != nil {
			return nil, fmt.Errorf("the CA certificate (ca_file, ca_pem or NOMAD_CAPATH) must be in PEM form: %w", err)
		}
	}

	cert, err := fileOrText("cert_file", t.CertFile, t.CertPEM)
	if err != nil {
		return nil, err
	}
	key, err := fileOrText("key_file", t.KeyFile, t.KeyPEM)
	if err != nil {
		return nil, err
	}
	if len(cert) == 0 && len(key) == 0 {
		return config, nil
	}
	if len(cert) == 0 || len(key) == 0 {
		return nil, errors.New("a client certificate and its key go together: set cert_file or cert_pem, and key_file or key_pem")
	}
	pair, err := tls.X509KeyPair(cert, key)
	if err != nil {
		return nil, fmt.Errorf("the client certificate and its key must be a matching pair in PEM form: %w", err)
	}
	config.Certificates = []tls.Certificate{pair}
	return config, nil
}

func fileOrText(argument, file, text string) ([]byte, error) {
	if file == "" {
		return []byte(text), nil
	}
	content, err := os.ReadFile(file)
	// The path is left out: a key pasted in its place would be printed.
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		return nil, fmt.Errorf("the file named by %s cannot be read: %w", argument, pathErr.Err)
	}
	return content, err
}
