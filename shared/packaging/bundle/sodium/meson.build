# The portable code of libsodium that proto/cipher.c and sodium_init reach. A client decrypts too
# little to gain from the versions for particular processors.
sodium = bundle / 'libsodium/src/libsodium'

# sodium.h includes this header from a folder of this name. It is the one that configure would write.
sodium_version = fs.copyfile(bundle / 'libsodium/builds/msvc/version.h')

sodium_sources = []
foreach name : [
  'crypto_box/crypto_box',
  'crypto_box/crypto_box_easy',
  'crypto_box/curve25519xsalsa20poly1305/box_curve25519xsalsa20poly1305',
  'crypto_core/ed25519/ref10/ed25519_ref10',
  'crypto_core/hchacha20/core_hchacha20',
  'crypto_core/hsalsa20/ref2/core_hsalsa20_ref2',
  'crypto_core/salsa/ref/core_salsa_ref',
  'crypto_generichash/blake2b/ref/blake2b-compress-ref',
  'crypto_generichash/blake2b/ref/blake2b-ref',
  'crypto_generichash/blake2b/ref/generichash_blake2b',
  'crypto_generichash/crypto_generichash',
  'crypto_hash/sha512/cp/hash_sha512_cp',
  'crypto_kx/crypto_kx',
  'crypto_onetimeauth/poly1305/donna/poly1305_donna',
  'crypto_onetimeauth/poly1305/onetimeauth_poly1305',
  'crypto_pwhash/argon2/argon2-core',
  'crypto_pwhash/argon2/argon2-fill-block-ref',
  'crypto_pwhash/argon2/blake2b-long',
  'crypto_scalarmult/crypto_scalarmult',
  'crypto_scalarmult/curve25519/ref10/x25519_ref10',
  'crypto_scalarmult/curve25519/scalarmult_curve25519',
  'crypto_secretbox/crypto_secretbox_easy',
  'crypto_secretbox/xsalsa20poly1305/secretbox_xsalsa20poly1305',
  'crypto_secretstream/xchacha20poly1305/secretstream_xchacha20poly1305',
  'crypto_stream/chacha20/ref/chacha20_ref',
  'crypto_stream/chacha20/stream_chacha20',
  'crypto_stream/salsa20/ref/salsa20_ref',
  'crypto_stream/salsa20/stream_salsa20',
  'crypto_stream/xsalsa20/stream_xsalsa20',
  'crypto_verify/sodium/verify',
  'randombytes/randombytes',
  'randombytes/sysrandom/randombytes_sysrandom',
  'sodium/codecs',
  'sodium/core',
  'sodium/runtime',
  'sodium/utils',
]
  sodium_sources += sodium / name + '.c'
endforeach

# What configure would find, and the flags that it would add.
sodium_features = ['CONFIGURED', 'HAVE_INLINE_ASM', 'HAVE_TI_MODE', 'NATIVE_LITTLE_ENDIAN']
if not is_windows
  sodium_features += [
    'HAVE_EXPLICIT_BZERO',
    'HAVE_GETPID',
    'HAVE_GETRANDOM',
    'HAVE_POSIX_MEMALIGN',
    'HAVE_PTHREAD',
    'HAVE_SYS_RANDOM_H',
  ]
endif
sodium_arguments = ['-fno-strict-aliasing', '-fno-strict-overflow']
foreach feature : sodium_features
  sodium_arguments += '-D@0@=1'.format(feature)
endforeach

sodium_dep = declare_dependency(
  compile_args: [
    '-isystem' + sodium / 'include',
    '-isystem' + sodium / 'include/sodium',
    '-isystem' + fs.parent(meson.current_build_dir()),
    '-DSODIUM_STATIC',
  ],
  sources: sodium_version,
)
bundled_libs += static_library(
  'sodium',
  sodium_sources,
  c_args: [bundle_arguments, sodium_arguments],
  dependencies: sodium_dep,
  override_options: bundle_options,
)
