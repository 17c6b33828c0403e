// This program uses the types that openapi-typescript writes into schema.d.ts.
import createClient from 'openapi-fetch';
import type {paths} from './schema.d.ts';

const client = createClient<paths>({baseUrl: process.env.FEED_URL, headers: {Authorization: `Bearer ${process.env.FEED_TOKEN}`}});
await client.PUT('/api/posts/{id}', {params: {path: {id: 'p'}}, body: {text: 'new'}});
await client.PUT('/api/users/{id}', {params: {path: {id: 'ann'}}, body: {name: 'Ann'}});
const {data} = await client.GET('/api/cards', {params: {query: {viewer: 'ann', id: ['p']}}});
console.log(data?.items[0].post.text);
