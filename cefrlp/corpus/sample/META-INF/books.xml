<container xmlns="https://openstax.org/namespaces/book-container" version="1">
  <book slug="sample" href="../collections/sample.collection.xml"/>
</container>
