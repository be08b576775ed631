import * as z from 'zod';
import { invalidField } from '../../shared/errors.ts';
import { fingerprintOf } from '../../shared/identity.ts';
import { parseBody } from '../../shared/input.ts';
import { resourceName, type Collection } from '../collection.ts';

const RESTRICTED = ['ECDSA', 'RSA'].flatMap((key) =>
  ['AES_128_GCM_SHA256', 'AES_256_GCM_SHA384', 'CHACHA20_POLY1305_SHA256'].map((it) => `TLS_ECDHE_${key}_WITH_${it}`),
);
const MODERN = [
  ...RESTRICTED,
  ...['ECDSA', 'RSA'].flatMap((key) => [128, 256].map((bits) => `TLS_ECDHE_${key}_WITH_AES_${bits}_CBC_SHA`)),
];
const COMPATIBLE = [
  ...MODERN,
  ...['3DES_EDE_CBC_SHA', 'AES_128_CBC_SHA', 'AES_128_GCM_SHA256', 'AES_256_CBC_SHA', 'AES_256_GCM_SHA384'].map(
    (cipher) => `TLS_RSA_WITH_${cipher}`,
  ),
];
/** The cipher suites of each profile. */
const PROFILES = { COMPATIBLE, MODERN, RESTRICTED, FIPS_202205: RESTRICTED.filter((suite) => suite.includes('GCM')) };

const schema = z.looseObject({
  name: resourceName,
  profile: z.enum(['COMPATIBLE', 'MODERN', 'RESTRICTED', 'FIPS_202205', 'CUSTOM']).default('COMPATIBLE'),
  minTlsVersion: z.enum(['TLS_1_0', 'TLS_1_1', 'TLS_1_2', 'TLS_1_3']).default('TLS_1_0'),
  customFeatures: z.array(z.enum(COMPATIBLE, 'Must be a cipher suite that SSL policies support.')).optional(),
});

/** Only stored: the proxy offers the same versions and cipher suites whatever the policy says. */
export const sslPolicies: Collection = {
  name: 'sslPolicies',
  kind: 'compute#sslPolicy',
  scopes: ['global', 'regional'],
  immutable: [],

  settle({ draft }) {
    const policy = parseBody(schema, { ...draft, fingerprint: null, enabledFeatures: null }, 'resource');
    const { profile, customFeatures } = policy;
    const features = profile === 'CUSTOM' ? customFeatures : !customFeatures && PROFILES[profile];
    if (!features) {
      const problem = 'Custom features must be given with the profile CUSTOM, and with no other.';
      throw invalidField('resource.customFeatures', customFeatures ?? '', problem);
    }
    return { ...policy, enabledFeatures: features.toSorted(), fingerprint: fingerprintOf(policy) };
  },
};
