// Usage: node serve.js [PORT]

import { serve } from './site.js';

const { url } = await serve(process.argv[2] ? Number(process.argv[2]) : undefined);
console.log(`The playground is at ${url}`);
