// What a real app asks of its own login and backend. `twinfeed dev` plays both, under /demo.
import {route, Transport} from '../client/index.js';

/** @typedef {{id: string, name?: string, about?: string}} User */

const demo = new Transport({baseUrl: '/demo'});

/** @returns {Promise<User[]>} */
export async function listUsers() {
  return (await demo.request('GET', '/users')).items;
}

/**
 * @param {string} userId
 * @returns {Promise<string>}
 */
export async function fetchToken(userId) {
  // Until twinfeed has a record of the user, their posts reach only their followers. An empty write changes no field.
  await demo.request('PUT', route`/api/users/${userId}`, {body: {}});
  return (await demo.request('POST', route`/users/${userId}/token`)).token;
}

/**
 * The caller picks the id, so that trying again cannot publish twice.
 * @param {string} id
 * @param {{authorId: string, text?: string, audience?: string, replyTo?: string, quoteOf?: string, repostOf?: string,
 *   contentWarning?: string, mentions?: string[]}} post
 */
export async function publish(id, post) {
  await demo.request('PUT', route`/api/posts/${id}`, {body: post});
}

/** @param {string} id */
export async function deletePost(id) {
  await demo.request('DELETE', route`/api/posts/${id}`);
}

/**
 * @param {'follows' | 'blocks'} relation
 * @param {string} userId
 * @param {string} targetId
 * @param {boolean} on
 */
export async function setRelation(relation, userId, targetId, on) {
  await demo.request(on ? 'PUT' : 'DELETE', route`/api/users/${userId}/${relation}/${targetId}`, {body: on ? {} : undefined});
}

/**
 * @param {string} userId
 * @returns {Promise<{targetId: string}[]>}
 */
export function listBlocks(userId) {
  return demo.list(route`/api/users/${userId}/blocks`);
}
