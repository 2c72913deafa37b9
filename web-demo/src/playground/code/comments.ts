export const withoutComments = (text: string): string => text.replace(/\/\/.*|\/\*[^]*?\*\//g, '');
